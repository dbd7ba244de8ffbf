// Every element is made here. A string child becomes a text node, so data can never become markup.

function build(create, selector, parts) {
  const [name, ...classes] = selector.split(".");
  const element = create(name || "div");
  const hasAttributes = parts[0]?.constructor === Object;
  for (const [attribute, value] of Object.entries(hasAttributes ? parts.shift() : {})) {
    if (typeof value === "function") element[attribute] = value;
    else if (attribute === "style") Object.assign(element.style, value);
    else if (attribute === "class") classes.push(value);
    else if (value !== false && value != null) element.setAttribute(attribute, value === true ? "" : value);
  }
  if (classes.length) element.setAttribute("class", classes.filter(Boolean).join(" "));
  return fill(element, parts);
}

/** `h("a.button", {href}, "text", child)`. */
export const h = (selector, ...parts) => build((name) => document.createElement(name), selector, parts);
export const svg = (selector, ...parts) =>
  build((name) => document.createElementNS("http://www.w3.org/2000/svg", name), selector, parts);

/** Replaces the children. Lists are flattened, and null, undefined, false and "" are left out. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** As `fill`, for a refresh: the keyboard's focus goes to the control that took the old one's place. */
export function refill(element, ...children) {
  const controls = () => [...element.querySelectorAll("a, button, input, select, summary, [tabindex]")];
  const focused = document.activeElement;
  const place = controls().indexOf(focused);
  fill(element, children);
  if (place < 0) return;
  const alike = controls().filter((each) => each.textContent === focused.textContent);
  (alike.length === 1 ? alike[0] : controls()[place])?.focus({ preventScroll: true });
}
