/** Has the browser save what a path of the API answers. */
export function download(path: string): void {
  Object.assign(document.createElement("a"), { href: `/api/v1${path}`, download: "" }).click();
}
