// What is cut off, overlaps or is broken in two on the open page.
// On a `phone`, only a large matrix or drawing may scroll sideways. On any screen, so may a
// printed model, whose columns would not survive wrapping.
(phone) => {
  const found = [];
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const start = (element) => element.textContent.trim().replace(/\s+/g, " ").slice(0, 50);
  const overlap = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);

  if (document.documentElement.scrollWidth > innerWidth) found.push("the page is too wide");
  for (const box of all(".scroll, pre, .cards div")) {
    const large = box.matches(".wide > *, :has(> .matrix tr > :nth-child(6))");
    const excused = (phone && large) || (matchMedia("screen").matches && box.matches("details pre"));
    if (!excused && box.scrollWidth > box.clientWidth + 1) found.push(`too wide: ${start(box)}`);
  }

  for (const plot of all("figure svg[role=img]")) {
    const frame = plot.getBoundingClientRect();
    const labels = all("text", plot).map((text) => [text, text.getBoundingClientRect()]);
    const square = labels.filter(([text]) => /^(rotate\(-90\.0 |$)/.test(text.getAttribute("transform") ?? ""));
    for (const [text, box] of labels) {
      const beyond = [frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom];
      if (Math.max(...beyond) > 1.5) found.push(`cut off: ${start(text)}`);
    }
    square.forEach(([text, box], at) => {
      for (const [other, its] of square.slice(at + 1)) {
        const [across, down] = [overlap(box, its, "left", "right"), overlap(box, its, "top", "bottom")];
        if (Math.min(across, down) > 3) found.push(`overlap: ${start(text)} / ${start(other)}`);
      }
    });
    if (frame.width < 0.6 * plot.viewBox.baseVal.width) found.push(`too small: ${plot.ariaLabel}`);
  }

  const walker = document.createTreeWalker(document.querySelector("body"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.closest("svg, script, pre")) continue;
    for (const number of node.data.matchAll(/(?<![\w.])-?\d[\d,.]*[\d%]/g)) {
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      const lines = new Set([...range.getClientRects()].filter((r) => r.width).map((r) => Math.round(r.top)));
      if (lines.size > 1) found.push(`broken in two: ${number[0]}`);
    }
  }
  return found;
}
