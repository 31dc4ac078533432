// Making elements. A string child is always a text node, so users' text is never read as markup.

const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';

// Lists of children are flattened, and absent ones dropped, so `count > 0 && child` works.
function present(children) {
  return children.flat(Infinity).filter(child => child || child === 0);
}

// An attribute `onclick` is a listener. One that is false or undefined is left out.
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on'))
      element.addEventListener(name.slice(2), value);
    else if (name === 'style')  // the page's policy forbids the attribute
      Object.assign(element.style, value);
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

function refill(element, ...children) {
  element.replaceChildren();
  return furnish(element, {}, children);
}

// A user's name for something. Its writing direction cannot spill into what surrounds it.
function named(text) {
  return html('bdi', {class: 'name'}, text);
}
