const form = document.querySelector("form");
const status = document.querySelector("[role=status]");

async function save(password) {
  const response = await fetch("/api/v1/auth/setup", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ token: location.hash.slice(1), password }),
  });
  if (response.status === 401) throw new Error("this link has been used, or has expired");
  if (!response.ok) throw new Error((await response.json()).detail);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { password, again } = form.elements;
  try {
    if (password.value !== again.value) throw new Error("the two passwords differ");
    await save(password.value);
    form.hidden = true;
    status.textContent = "Your password is saved. You can close this page.";
  } catch (error) {
    status.textContent = `Not saved: ${error.message}.`;
  }
});
