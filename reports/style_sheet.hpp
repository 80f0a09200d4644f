#pragma once

#include <string_view>

namespace shakedown {

// Passes through the same escaping as all other text, so it may use no angle bracket or ampersand. Lengths are in rem,
// so that the printed page is the screen's, scaled.
inline constexpr std::string_view kStyleSheet = R"css(
:root { --ink: #17212e; --soft: #525e6e; --rule: #d8dde4; --wash: #f3f5f8; --accent: #1d4f86; --alarm: #b0211a;
        font-size: 14px; background: #e9ecf0; }
.pass { --tone: #16643a; --tint: #e8f4ec; }
.fail { --tone: var(--alarm); --tint: #fcedeb; }
.incomplete { --tone: #7d5200; --tint: #fdf3da; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { max-width: 1004px; margin: 1rem auto; padding: 2.2rem 52px 3.5rem; color: var(--ink); background: #fff;
       box-shadow: 0 1px 4px #0003; font-variant-numeric: tabular-nums;
       font: 1rem/1.42 "Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif; counter-reset: section; }
h1, h2 { font-family: Charter, "Bitstream Charter", Georgia, "Liberation Serif", serif; line-height: 1.15; }
h1 { margin: .9rem 0 .6rem; font-size: 2.2rem; overflow-wrap: anywhere; }
h2 { margin: 2.8rem 0 .6rem; padding-bottom: .35rem; border-bottom: 1px solid var(--ink); font-size: 1.5rem; }
h2::before { content: counter(section); counter-increment: section; display: inline-block; width: 2.2rem; color: var(--accent); }
h3 { margin: 1.5rem 0 .2rem; font-size: 1.05rem; }
h2, h3, .lead, figcaption { break-after: avoid; }
p { margin: .25rem 0; overflow-wrap: anywhere; }
a { color: var(--accent); text-decoration: none; }
.lead { max-width: 54rem; margin-bottom: .5rem; }
.soft, small { color: var(--soft); }
small { display: block; font-size: .84rem; font-weight: 400; line-height: 1.35; overflow-wrap: anywhere; }
.name { font-weight: 700; }
.brand { display: flex; justify-content: space-between; margin: 0; padding-bottom: .45rem; border-bottom: 3px solid var(--accent);
         color: var(--accent); font-size: .84rem; font-weight: 700; letter-spacing: .1em; text-transform: uppercase; }
.maker { color: var(--soft); font-weight: 400; letter-spacing: .04em; text-transform: none; }
dl, dd, figure { margin: 0; }
dt, th { color: var(--soft); font-size: .72rem; font-weight: 700; letter-spacing: .05em; text-transform: uppercase; }
dd { overflow-wrap: anywhere; }
.particulars { display: flex; flex-wrap: wrap; gap: .4rem 2.6rem; }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(12.5rem, 1fr)); gap: .6rem; margin: .8rem 0; break-inside: avoid; }
.tiles div { padding: .6rem .85rem; background: var(--wash); }
.tiles dd { font-size: 1.4rem; font-weight: 700; line-height: 1.3; }
.verdict { display: flex; flex-wrap: wrap; gap: .3rem 1.8rem; align-items: center; margin: 1.1rem 0 0; padding: .8rem 1.4rem;
           border: 1px solid var(--tone); border-left-width: .5rem; background: var(--tint); break-inside: avoid; }
.verdict div { flex: 1 1 20rem; }
.verdict p { margin: .1rem 0; }
.word { color: var(--tone); font-size: 2.1rem; font-weight: 700; letter-spacing: .02em; white-space: nowrap; }
.headline { font-size: 1.2rem; font-weight: 700; }
.badge, .tag { display: inline-block; padding: .05rem .45rem; border-radius: 2px; font-size: .78rem; white-space: nowrap; }
.badge { color: var(--tone); background: var(--tint); font-weight: 700; }
.tag { color: var(--soft); background: var(--wash); font-weight: 400; }
table { width: 100%; margin-top: .3rem; border-collapse: collapse; }
th, td { padding: .38rem 1rem .38rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
th { padding-bottom: .25rem; border-bottom-color: var(--soft); }
th:last-child, td:last-child { padding-right: 0; }
td { overflow-wrap: anywhere; }
td p { margin: 0; }
tr, figure, .whole { break-inside: avoid; }
.place { width: 11rem; }
.number, .tight { white-space: nowrap; }
.number { text-align: right; }
.number small { white-space: normal; }
.tight { width: 1%; }
.facts { table-layout: fixed; }
.facts td { padding-block: .25rem; }
.facts td:first-child { width: 13rem; color: var(--soft); }
code, pre { font: .82rem/1.4 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; overflow-wrap: anywhere; }
pre { margin: .4rem 0; padding: .8rem 1rem; background: var(--wash); white-space: pre-wrap; }
summary { color: var(--accent); font-size: .84rem; cursor: pointer; }

.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 0 2rem; }
figure { min-width: 0; margin-top: 1rem; }
figcaption { margin-bottom: .3rem; overflow-wrap: anywhere; }
svg { display: block; width: 100%; }
svg text { fill: var(--soft); font-size: 11.5px; }
svg .title { font-style: italic; }
svg .strong { fill: var(--ink); }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.2rem; color: var(--soft); font-size: .84rem; break-before: avoid; }
.legend svg { display: inline; width: 1.57rem; margin-right: .35rem; vertical-align: -.1rem; }
.legend b { display: inline-block; min-width: 1.2rem; margin-right: .35rem; border: 1px solid; border-radius: .6rem;
            color: var(--ink); font-weight: 400; line-height: 1.05rem; text-align: center; }
.tone1 { --line: #c4570a; --dash: 6 3; }
.tone2 { --line: #7a3a96; --dash: 2 2.5; }
.tone3 { --line: #0b7a6c; --dash: 9 3 2 3; }
.tone4 { --line: #5c5340; --dash: 12 4; }
.tone5 { --line: #b02a6b; --dash: 2 2 2 6; }
.grid, .axis, .curve, .whisker, .limit, .mark, .cross { fill: none; }
.grid { stroke: #e3e7ec; }
.axis { stroke: var(--soft); }
.band { fill: var(--line, var(--accent)); opacity: .16; }
.curve { stroke: var(--line, var(--accent)); stroke-width: 1.7; stroke-dasharray: var(--dash, none); stroke-linejoin: round; }
.dot { fill: var(--line, var(--accent)); }
.whisker, .hollow { stroke: var(--accent); stroke-width: 1.5; }
.hollow, .pin { fill: #fff; }
.pin { stroke: var(--ink); }
.limit { stroke: var(--ink); stroke-width: 1.6; }
.mark { stroke: var(--ink); stroke-dasharray: 3 2; }
.cross { stroke: var(--alarm); stroke-width: 1.8; }

@media screen and (max-width: 760px) {
  body { margin: 0; padding: 1.2rem; }
  section, header { overflow-x: auto; }
  .charts { grid-template-columns: 1fr; }
}
@page { margin: 15mm 15mm 18mm;
        @bottom-left { color: #525e6e; font: 7pt Helvetica, Arial, sans-serif; }
        @bottom-right { content: "Page " counter(page) " of " counter(pages); color: #525e6e; font: 7pt Helvetica, Arial, sans-serif; white-space: nowrap; } }
@media print {
  :root { font-size: 11.2px; background: none; }
  body { max-width: none; margin: 0; padding: 0; box-shadow: none; }
  details:not([open]) { display: none; }
}
)css";

}  // namespace shakedown
