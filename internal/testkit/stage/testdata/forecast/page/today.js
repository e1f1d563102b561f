fetch("../today").then(async (reply) => (document.getElementById("today").textContent = await reply.text()));
