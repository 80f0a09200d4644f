#pragma once

#include <string_view>

namespace shakedown {

// Passes through the same escaping as all other text, so it may use no angle bracket or ampersand.
inline constexpr std::string_view kStyleSheet = R"css(
:root { --ink: #1b2430; --soft: #566273; --rule: #d9dee5; --wash: #f4f6f9; --accent: #1f5b99; }
.pass { --tone: #17663a; --tint: #e9f5ee; }
.fail { --tone: #a8201a; --tint: #fcedec; }
.incomplete { --tone: #805300; --tint: #fdf4de; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { max-width: 62rem; margin: 0 auto; padding: 2.5rem 1.5rem; color: var(--ink); background: #fff;
       font: 14px/1.45 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; font-variant-numeric: tabular-nums; }
h1 { margin: .1rem 0 .2rem; font-size: 1.75rem; line-height: 1.2; overflow-wrap: anywhere; }
h2 { margin: 2.2rem 0 .4rem; font-size: 1.15rem; break-after: avoid; }
h3 { margin: 1.4rem 0 .3rem; font-size: .95rem; break-after: avoid; }
p { margin: .25rem 0; overflow-wrap: anywhere; }
.brand { color: var(--accent); font-size: .75rem; font-weight: 700; letter-spacing: .12em; text-transform: uppercase; }
.soft, small { color: var(--soft); }
p.soft { break-after: avoid; }
small { display: block; font-size: .78rem; font-weight: 400; overflow-wrap: anywhere; }
.verdict { display: flex; flex-wrap: wrap; gap: .5rem 1.75rem; align-items: center; margin: 1.4rem 0 0;
           padding: 1.1rem 1.4rem; border-left: 6px solid var(--tone); background: var(--tint); }
.verdict div { flex: 1 1 20rem; }
.word { color: var(--tone); font-size: 1.9rem; font-weight: 700; white-space: nowrap; }
.headline { font-size: 1.1rem; font-weight: 600; }
.badge { padding: .1rem .5rem; border-radius: 3px; color: var(--tone); background: var(--tint);
         font-size: .78rem; font-weight: 700; white-space: nowrap; }
table { width: 100%; margin-top: .4rem; border-collapse: collapse; }
th, td { padding: .42rem .9rem .42rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
th { border-bottom: 1.5px solid var(--ink); color: var(--soft); font-size: .72rem; letter-spacing: .05em; text-transform: uppercase; }
td { overflow-wrap: break-word; }
tr, figure { break-inside: avoid; }
.name { font-weight: 600; }
.place { min-width: 8rem; max-width: 16rem; }
.number, .tight { white-space: nowrap; }
.number { text-align: right; }
.tight { width: 1%; }
.facts { table-layout: fixed; }
.facts td { padding-block: .25rem; }
.facts td:first-child { width: 14rem; color: var(--soft); }
code, pre { font: .78rem/1.45 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere; }
pre { margin: .4rem 0; padding: .8rem 1rem; background: var(--wash); white-space: pre-wrap; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); gap: 1.5rem 2rem; margin-top: .8rem; }
@media (min-width: 48rem) { .charts { grid-template-columns: 1fr 1fr; } }
figure { margin: 0; }
svg { width: 100%; margin-top: .3rem; }
svg text { fill: var(--soft); font-size: 11px; }
.grid { fill: none; stroke: var(--rule); }
.band { fill: var(--accent); opacity: .16; }
.curve { fill: none; stroke: var(--accent); stroke-width: 1.8; stroke-linejoin: round; }
.dot { fill: var(--accent); }
.cross { stroke: #a8201a; stroke-width: 2.2; }
summary { color: var(--accent); font-size: .82rem; cursor: pointer; }
@page { margin: 16mm; }
@media print { html { font-size: 13px; } body { max-width: none; padding: 0; font-size: 11px; } details:not([open]) { display: none; } }
)css";

}  // namespace shakedown
