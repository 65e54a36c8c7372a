/* SPDX-License-Identifier: GPL-3.0-or-later */
// Sorts a table by the heading that is clicked. The page is complete without it.
"use strict";

function compareCells(a, b) {
    if (a.matches(".number")) {
        const value = (cell) => Number(cell.dataset.value ?? -Number.MAX_VALUE);
        return value(a) - value(b);
    }
    return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

function sortBy(heading) {
    const before = heading.ariaSort ?? (heading.matches(".number") ? "ascending" : "descending");
    const sign = before === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";

    const body = heading.closest("table").tBodies[0];
    const cell = (row) => row.cells[heading.cellIndex];
    const rows = [...body.rows].sort((a, b) => sign * compareCells(cell(a), cell(b)));
    for (const row of rows) body.append(row);
}

for (const heading of document.querySelectorAll(".sortable th")) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
}
