/** The nodes that look different in the editor from how they are copied. */
import { DOMSerializer, type DOMOutputSpec, type Node } from "prosemirror-model"
import type { NodeViewConstructor } from "prosemirror-view"
import { frameOf } from "./embeds.ts"

const render = (spec: DOMOutputSpec) =>
  DOMSerializer.renderSpec(document, spec) as { dom: HTMLElement; contentDOM?: HTMLElement }

/** The console loads nothing from other hosts, and a relative address means nothing here. */
const picture = ({ attrs: { src, alt } }: Node): DOMOutputSpec => {
  const url = /^(?:\/|https?:|data:image\/)/.test(src) ? URL.parse(src, location.href) : null
  if (url?.origin === location.origin || url?.protocol === "data:") return ["img", { src, alt, loading: "lazy" }]
  const note = `From ${url?.host ?? src}, shown on the site only`
  return ["span", { class: "rich-elsewhere", role: "img", "aria-label": alt || note }, ["b", alt || "Picture"], note]
}

const figure: NodeViewConstructor = (node) =>
  render([
    "figure",
    [
      "div",
      { contenteditable: "false", class: "rich-picture", "data-described": Boolean(node.attrs.alt) },
      picture(node),
    ],
    ["div", 0],
  ])

const embed: NodeViewConstructor = ({ attrs }) => {
  const { url, title, isPlayer } = frameOf(attrs.html)
  const note = `${url?.href ?? "It has no address"}, shown on the site ${isPlayer ? "only" : "as a link"}`
  return render([
    "div",
    { class: "rich-elsewhere", "data-embed": "", role: "img", "aria-label": `Embed: ${title || note}` },
    ["b", title || "Embed"],
    note,
  ])
}

const item: NodeViewConstructor = (node, view, getPos) => {
  const { checked } = node.attrs
  if (checked === null) return render(["li", 0])
  const box = Object.assign(document.createElement("input"), {
    type: "checkbox",
    tabIndex: -1,
    ariaLabel: "Done",
    checked,
  })
  box.addEventListener("mousedown", (event) => event.preventDefault())
  box.addEventListener("click", (event) => {
    if (view.editable) view.dispatch(view.state.tr.setNodeAttribute(getPos()!, "checked", !checked))
    else event.preventDefault()
  })
  return {
    ...render(["li", { "data-checked": checked }, ["label", { contenteditable: "false" }, box], ["div", 0]]),
    stopEvent: ({ target }) => box.parentElement!.contains(target as Element),
  }
}

export const nodeViews: Record<string, NodeViewConstructor> = {
  figure,
  embed,
  item,
  image: (node) => render(picture(node)),
}
