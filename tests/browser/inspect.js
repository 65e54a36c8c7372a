/* SPDX-License-Identifier: GPL-3.0-or-later */
// Runs in a page, and gives a list of its faults.
(() => {
    const faults = [];
    const all = (selector) => [...document.querySelectorAll(selector)];
    const root = document.documentElement;
    const describe = (element) => element.outerHTML.slice(0, 120);

    if (document.compatMode !== "CSS1Compat") faults.push("is in quirks mode");
    if (document.scripts.length !== 1 || all("img, iframe, [onerror]").length > 0)
        faults.push("has text that became markup");

    const verdict = document.querySelector(".verdict h2");
    if (verdict && verdict.getBoundingClientRect().bottom > innerHeight)
        faults.push("has its verdict below the first screen");

    for (const details of all("details")) details.open = true;
    if (root.scrollWidth > root.clientWidth)
        faults.push(`is ${root.scrollWidth} pixels wide on a screen of ${root.clientWidth}`);
    for (const element of all(".card, .tile"))
        if (element.scrollWidth > element.clientWidth + 1)
            faults.push(`overflows in ${describe(element)}`);
    for (const text of all(".plot text")) {
        const box = text.getBoundingClientRect();
        const card = text.closest(".card").getBoundingClientRect();
        if (box.left < card.left || box.right > card.right || box.top < card.top)
            faults.push(`has a label outside its card: ${describe(text)}`);
    }

    for (const table of all("table.sortable")) {
        const heading = table.querySelector("th.number");
        if (!heading) continue;
        heading.querySelector("button").click();
        const sign = heading.ariaSort === "ascending" ? 1 : -1;
        const values = [...table.tBodies[0].rows]
            .map((row) => sign * Number(row.cells[heading.cellIndex].dataset.value))
            .filter((value) => !Number.isNaN(value));
        if (values.some((value, i) => i > 0 && value < values[i - 1]))
            faults.push(`does not sort by ${heading.textContent}`);
    }
    return faults;
})();
