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
h2::before { content: counter(section); counter-increment: section; display: inline-block; min-width: 2.3rem; color: var(--accent); }
h3 { margin: 1.5rem 0 .2rem; font-size: 1.05rem; }
h2, h3, .lead, figcaption { break-after: avoid; }
p { margin: .25rem 0; overflow-wrap: anywhere; }
a { color: var(--accent); text-decoration: none; }
.lead { margin-bottom: .5rem; }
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
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(11.5rem, 1fr)); gap: .6rem; margin: 1.1rem 0 .8rem; break-inside: avoid; }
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
tr, figure, .whole, .lead { break-inside: avoid; }
.number, .tight { white-space: nowrap; }
.number, .right { text-align: right; }
.right { min-width: 8rem; }
details .right { min-width: 0; }
.label { min-width: 4rem; }
.tight { width: 1%; }
.facts { table-layout: fixed; }
.facts td { padding-block: .25rem; }
.facts td:first-child { width: 13rem; color: var(--soft); }
code, pre { font: .82rem/1.4 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; overflow-wrap: anywhere; }
pre { margin: .4rem 0; padding: .8rem 1rem; background: var(--wash); white-space: pre-wrap; }
summary { color: var(--accent); font-size: .84rem; cursor: pointer; }
.aside { color: var(--soft); font-size: .88rem; font-weight: 400; }
.hosts { font-size: .88rem; }
.brief { margin-top: .9rem; }
.brief td { padding-block: .22rem; }
.brief .caption { color: var(--ink); font-size: 1.05rem; letter-spacing: 0; text-transform: none; }
.reasons table { table-layout: fixed; }
.reasons .caption { width: 18.5rem; }
@media screen { .line { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; } }
nav ol { display: flex; flex-wrap: wrap; gap: .1rem .7rem; margin: 1rem 0 0; padding: .6rem 0 0; border-top: 1px solid var(--rule);
         color: var(--soft); font-size: .84rem; list-style-position: inside; }
.findings { table-layout: fixed; }
.findings .where { width: 11rem; }
.findings .result { width: 8.5rem; }
.findings td { padding-block: .28rem; }
.cause, .joined { break-after: avoid; }
.cause td, .cause th { padding-top: 1.1rem; border-bottom-color: var(--soft); }
.cause th { color: var(--accent); border-bottom-color: var(--rule); }
.joined td { padding-bottom: 0; border-bottom: 0; }
.figures td { vertical-align: middle; padding-block: .3rem; }
.strip { width: 24.4rem; padding-inline: 1rem .5rem; }
.chips { display: flex; flex-wrap: wrap; gap: .4rem; margin-top: .8rem; }
.chips .badge { padding: .35rem .8rem; font-size: .95rem; }
.chips .fail { background: var(--tone); color: #fff; }
.pairs { columns: 2; column-gap: 2.5rem; margin-top: .5rem; }
.pairs div { display: flex; justify-content: space-between; gap: 1.5rem; padding: .22rem 0; border-bottom: 1px solid var(--rule); break-inside: avoid; }
.pairs dt { flex: none; max-width: 65%; font: inherit; letter-spacing: 0; text-transform: none; overflow-wrap: anywhere; }
.pairs dd { text-align: right; }
.minor { font-size: .88rem; }
.choices { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem; margin-top: 1.2rem; font-weight: 700; }
.choices span::before { content: ""; display: inline-block; width: 1.05rem; height: 1.05rem; margin-right: .5rem;
                        border: 1.5px solid var(--ink); vertical-align: -.3rem; }
.parties { display: grid; grid-template-columns: 1fr 1fr; gap: 3rem; margin-top: .6rem; }
.blank { margin: 0; padding-top: 1.7rem; border-bottom: 1px solid var(--soft); color: var(--soft); font-size: .84rem; }
.tall { padding-top: 3rem; }

.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 0 2rem; }
figure { min-width: 0; margin-top: 1rem; }
figcaption { margin-bottom: .3rem; overflow-wrap: anywhere; }
svg { display: block; width: 100%; }
svg text { fill: var(--soft); font-size: 11.5px; }
svg .title { font-style: italic; }
svg .minor { font-size: 10.5px; }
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
.limit { stroke: var(--ink); stroke-width: 2.6; }
.mark { stroke: var(--ink); stroke-dasharray: 3 2; }
.cross { stroke: var(--alarm); stroke-width: 1.8; }
.faint { opacity: .6; }
.bars { fill: #4a77ab; }
.cell { fill: #c5e0cf; }
.cell.open { fill: #f0c350; }
.cell.bad { fill: var(--alarm); }
.sign { fill: none; stroke: var(--ink); stroke-width: 1.2; }
.sign.light { stroke: #fff; }
.tip { fill: transparent; }
.shade0 { fill: #dbe5f0; }
.shade1 { fill: #f0b969; }
.shade2 { fill: #c9502a; }
.shade3 { fill: #6e1210; }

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
