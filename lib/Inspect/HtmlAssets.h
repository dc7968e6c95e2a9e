//===- HtmlAssets.h - The style and script of the HTML report ---*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_HTMLASSETS_H
#define KABI_LIB_INSPECT_HTMLASSETS_H

namespace kabi::inspect {

/// Every rule is under `.kabi`, and text takes its colour from the page, so
/// that a fragment neither disturbs a notebook nor clashes with its theme.
inline constexpr char kernelStyle[] = R"(
.kabi{--line:#8884;--mono:ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;
 font:14px/1.45 system-ui,sans-serif;max-width:1120px}
.kabi *{box-sizing:border-box}
.kabi section{border:1px solid var(--line);border-radius:8px;padding:14px 16px;margin:14px 0}
.kabi h2{font:600 14px/1.4 var(--mono);margin:0;overflow-wrap:anywhere;max-height:4.2em;overflow-y:auto}
.kabi h3{font-size:13px;margin:10px 0 0}
.kabi p{margin:4px 0;overflow-wrap:anywhere}
.kabi .dim{opacity:.72;font-size:13px}
.kabi dl{display:flex;flex-wrap:wrap;gap:6px 22px;margin:10px 0}
.kabi dl div{display:flex;flex-direction:column-reverse;justify-content:flex-end}
.kabi dt{font-size:12px;opacity:.72;font-weight:400;float:none;width:auto;padding:0}
.kabi dd{margin:0;padding:0;float:none;width:auto;font-size:16px;font-weight:600}
.kabi .better{color:#189150}.kabi .worse{color:#dc4a34}
.kabi .scroll{overflow-x:auto}
.kabi .map{min-width:720px;margin:8px 0;font:11px/26px var(--mono)}
.kabi .row{display:grid;grid-template-columns:56px repeat(32,minmax(0,1fr));column-gap:2px;margin-bottom:3px}
.kabi .row>*{overflow:hidden;white-space:nowrap;text-overflow:ellipsis;font-weight:400}
.kabi .row>b{text-align:right;padding-right:6px;opacity:.72}
.kabi .row>span{padding-left:3px;border-radius:3px}
.kabi .ruler{line-height:16px;opacity:.6;margin:0}
.kabi .ruler>span{grid-column:span 4;border-left:1px solid;border-radius:0}
.kabi .many>span{line-height:40px}
.kabi .pointer{background:#a9cdf7;color:#0c2748}
.kabi .value{background:#fbd58b;color:#402b00}
.kabi .implicit{background:#d8c8f5;color:#2a1656}
.kabi .padding{background:repeating-linear-gradient(135deg,#8884 0 1px,#8881 1px 6px)}
.kabi .preload{background:#189150;height:4px;border-radius:2px}
.kabi .row>.preload{grid-row:2;margin:2px 0 1px}
.kabi .legend{display:flex;flex-wrap:wrap;gap:4px 16px;font-size:12px}
.kabi .legend i{display:inline-block;width:20px;margin-right:6px;vertical-align:middle;border-radius:2px}
.kabi .legend i:not(.preload){height:12px}
.kabi summary{cursor:pointer;font-size:13px;opacity:.8}
.kabi table{border-collapse:collapse;font-size:13px;margin:6px 0}
.kabi th,.kabi td{padding:3px 8px;border-bottom:1px solid var(--line);text-align:right;white-space:nowrap}
.kabi .text{text-align:left}
.kabi td.text{font-family:var(--mono);font-size:12px}
)";

inline constexpr char pageStyle[] = R"(
:root{color-scheme:light dark}
body.kabi{margin:0 auto;padding:24px 16px}
.kabi h1{font-size:22px;margin:0;overflow-wrap:anywhere}
.kabi header dt{max-width:130px}
.kabi header dd{font-size:22px}
.kabi header dl{margin:16px 0;gap:10px 24px}
.kabi input{font:inherit;width:100%;padding:7px 10px;border:1px solid var(--line);border-radius:6px}
.kabi section{content-visibility:auto;contain-intrinsic-size:auto 320px}
.kabi section:target{outline:2px solid #3d84d8}
.kabi a{color:light-dark(#175cb0,#8dbdf7);text-decoration:none}
#index{max-height:380px;overflow:auto;margin:10px 0}
#index table{width:100%;margin:0}
#index th{position:sticky;top:0;background:Canvas}
#index th button{all:unset;cursor:pointer}
#index th button:focus-visible{outline:2px solid #3d84d8}
#index th[aria-sort=descending] button::after{content:" \2193"}
#index th[aria-sort=ascending] button::after{content:" \2191"}
#index td:first-child{width:100%;min-width:200px;white-space:normal;overflow-wrap:anywhere}
)";

/// Filters the kernels and sorts the index.
inline constexpr char pageScript[] = R"(
const body = document.querySelector("#index tbody"), rows = [...body.rows];
const cards = document.querySelectorAll("section");
document.querySelector("input").oninput = event => {
  const wanted = event.target.value.toLowerCase();
  rows.forEach((row, i) => row.hidden = cards[i].hidden =
    ![row.querySelector("a").title, row.cells[1].textContent]
      .some(text => text.toLowerCase().includes(wanted)));
};
const heads = document.querySelectorAll("#index th");
heads.forEach((head, c) => head.onclick = () => {
  const down = head.ariaSort ? head.ariaSort == "ascending" : c > 1;
  heads.forEach(other => other.ariaSort = null);
  head.ariaSort = down ? "descending" : "ascending";
  const key = row => c < 2 ? row.cells[c].textContent
    : parseInt(row.cells[c].textContent.split("\u2192").pop()) || 0;
  const sorted = rows.map(row => [key(row), row])
    .sort(([a], [b]) => ((a > b) - (a < b)) * (down ? -1 : 1));
  body.replaceChildren();
  for (const [, row] of sorted) body.append(row);
});
)";

} // namespace kabi::inspect

#endif // KABI_LIB_INSPECT_HTMLASSETS_H
