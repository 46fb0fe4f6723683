/** The console runs no script of the theme's and loads nothing from other hosts, so those get a note in their place. */
export const inertPage = (html: string): Document => {
  const page = new DOMParser().parseFromString(html, "text/html")
  for (const script of page.querySelectorAll("script")) script.remove()
  for (const link of page.querySelectorAll("a:not([href^='#'])")) link.setAttribute("target", "_blank")
  for (const anchor of page.querySelectorAll("a[href^='#']")) anchor.removeAttribute("href")
  for (const name of ["srcset", "poster"]) {
    for (const element of page.querySelectorAll(`[${name}*="//"]`)) element.removeAttribute(name)
  }
  for (const element of page.querySelectorAll("[src], link[href]")) {
    const url = URL.parse(element.getAttribute("src") ?? element.getAttribute("href") ?? "", location.href)
    if (url === null || url.origin === location.origin || url.protocol === "data:") continue
    const note = Object.assign(page.createElement("span"), { textContent: `From ${url.host}, shown on the site only` })
    note.style.cssText = "display:block;padding:2em;border:1px dashed;opacity:.7;font:14px system-ui;text-align:center"
    element.replaceWith(...(element.closest("head") ? [] : [note]))
  }
  return page
}

export const inertHtml = (html: string): string => `<!doctype html>${inertPage(html).documentElement.outerHTML}`
