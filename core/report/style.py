"""The page's style sheet. No name or number of a playtest ever enters it."""

from ..playtesting.heat import COLOURS
from ..playtesting.results import MEASURES
from .labels import NARROW

_THEMES = """
:root{color-scheme:light dark;--page:#f3f4f6;--card:#fff;--ink:#1a1e26;--soft:#5a6272;
--rule:#dfe2e8;--wash:#eef1f6;--edge:#3c4352;--data:#2f66b3;--band:#dde7f5;--focus:#0a5fe0;
--problem:#b81f33;--hint:#39465e;--clear:#17694a;--on:#fff}
@media screen and (prefers-color-scheme:dark){
:root{--page:#101318;--card:#1a1e26;--ink:#e9ecf2;--soft:#a2aab9;--rule:#323846;--wash:#252b37;
--edge:#8d96a8;--data:#7fb0f5;--band:#27354b;--focus:#57b4ff;--problem:#ff8a96;--hint:#c3cde0;
--clear:#6fd6a8;--on:#101318}
}
"""

_PAGE = """
*{box-sizing:border-box;margin:0;padding:0}
body{max-width:1240px;margin:auto;padding:32px 20px;background:var(--page);color:var(--ink);
font:15px/1.45 system-ui,"Segoe UI",Roboto,"Noto Sans",sans-serif;
-webkit-text-size-adjust:100%;print-color-adjust:exact;-webkit-print-color-adjust:exact}
header{margin-bottom:22px;color:var(--soft)}
.kicker{font-size:12px;font-weight:600;letter-spacing:.09em;text-transform:uppercase}
h1{margin:2px 0 8px;color:var(--ink);font-size:clamp(24px,5vw,36px);line-height:1.25;
overflow:hidden;overflow-wrap:anywhere}
h2{margin-bottom:12px;font-size:17px}
ol,ul{list-style:none}
small{display:block;color:var(--soft);font-size:12.5px;font-weight:400}
.note{margin-top:12px;color:var(--soft);font-size:13px}
.problem{--tone:var(--problem)}.hint{--tone:var(--hint)}.clear{--tone:var(--clear)}
.tally{display:inline-block;padding:2px 10px;border-radius:12px;background:var(--tone);
color:var(--on);font-size:13px}
main{display:grid;grid-template-columns:repeat(6,minmax(0,1fr));gap:16px}
section{grid-column:1/-1;padding:20px;border:1px solid var(--rule);border-radius:10px;
background:var(--card);container-type:inline-size}
dl{display:flex;flex-wrap:wrap;gap:12px 28px}
#glance{align-self:start}#glance table{max-width:480px;margin-top:10px}
dt{color:var(--soft);font-size:12.5px}
dd{font-size:18px;font-weight:600;overflow-wrap:anywhere}
code{display:block;margin-top:14px;padding:10px 12px;border-radius:6px;background:var(--wash);
font:13px/1.5 ui-monospace,Consolas,monospace;user-select:all;overflow-wrap:anywhere}
code span{display:inline-block}
#findings li{margin:0 -8px;border-radius:8px;scroll-margin:30vh;break-inside:avoid}
#findings a{display:flex;gap:12px;padding:8px;color:inherit;text-decoration:none}
#findings a>:last-child{overflow:hidden;overflow-wrap:anywhere}
#findings li:hover,#findings li:target{background:var(--wash)}
#findings .note{font-size:15px}
.badge{flex:none;width:22px;height:22px;border:2px solid var(--tone);border-radius:11px;
background:var(--card);color:var(--tone);font-size:12px;font-weight:700;line-height:18px;
text-align:center;text-decoration:none}
.problem .badge{border-radius:5px;background:var(--tone);color:var(--on)}
"""

_MAP = """
#map input{position:absolute;opacity:0}
.switch{display:grid;grid-template-columns:repeat(4,auto);gap:3px;padding:3px;border-radius:9px;
background:var(--wash)}
.switch label{padding:7px 4px;border-radius:6px;font-size:14px;text-align:center;cursor:pointer}
.switch b{margin-left:3px}
.map{position:relative;max-width:760px;margin:8px auto;container-type:inline-size}
.map>svg{display:block;width:100%;fill:none;stroke-linejoin:round}
.edge,.clearing,.trail path,.arrow,.heat,.road{vector-effect:non-scaling-stroke}
.edge{stroke:var(--edge);stroke-width:3}
.clearing{stroke:var(--card);stroke-width:11}.clearing+.edge{stroke-width:5}
.road{fill:var(--step0);stroke:var(--step0);stroke-width:.6}
.heat{color:transparent;fill:currentColor;stroke:currentColor;stroke-width:.6}
.arrow{fill:#fff;stroke:#1a1e26;stroke-width:1;pointer-events:none}
.trail{fill:none;stroke:#0a5fe0;stroke-linecap:round}
.halo{stroke:#fff;stroke-dasharray:none}
.lap{stroke-width:1.4;pointer-events:none}.lap .halo{stroke-width:2.6;opacity:.6}
.cut{stroke-width:4}.cut .halo{stroke-width:7}
.minor{stroke-width:2;stroke-dasharray:5 4}.minor .halo{stroke-width:4}
.tempting{stroke:#1a1e26;stroke-width:3;stroke-dasharray:.1 5.5}.tempting .halo{stroke-width:5}
.pin,.place,.scale,.pin>*,.place>*,.pin::before,.pin::after,.place::before{position:absolute}
.pin{scroll-margin:50vh}
.pin::before{content:"";top:-1px;width:var(--r);height:2px;background:var(--ink);
transform:rotate(var(--a));transform-origin:0 50%}
.pin::after,.place::before{content:"";inset:-4px;border:1.5px solid var(--card);border-radius:50%;
background:var(--ink)}
.place::before{inset:-3px;border-width:1px}
.line::before{content:none}.distance::before{inset:-2px}
.pin .badge{margin:-11px;box-shadow:0 0 0 1.5px var(--card);translate:var(--x) var(--y)}
.pin:target{z-index:1}
.pin:target .badge{scale:1.3;box-shadow:0 0 0 2px var(--card),0 0 0 5px var(--focus)}
.place bdi{padding:0 3px;overflow:hidden;color:var(--soft);font-size:12px;line-height:16px;
white-space:nowrap;text-overflow:ellipsis;pointer-events:none;
text-shadow:0 0 2px var(--card),0 0 2px var(--card),0 0 2px var(--card),0 0 3px var(--card)}
.named bdi{color:var(--ink)}
.distance bdi{font-size:10.5px}
.line bdi{color:var(--ink);font-weight:700}
.scale{bottom:4px;left:0;border-bottom:2px solid;color:var(--soft);font-size:12px;
white-space:nowrap}
.legend{display:none;flex-wrap:wrap;justify-content:space-between;gap:6px 20px;font-size:13px}
.legend p,.key{color:var(--soft)}.legend b{color:var(--ink)}
.legend ol{display:flex;max-width:100%;gap:2px}
.legend li{width:64px;font-size:11.5px;line-height:1.25;text-align:center}
.legend li::before{content:"";display:block;height:11px;margin-bottom:4px;border-radius:2px;
background:var(--step);box-shadow:inset 0 0 0 1px #8884}
.key{display:flex;flex-wrap:wrap;gap:4px 16px;margin-top:12px;padding-top:12px;
border-top:1px solid var(--rule);font-size:12.5px}
.key li{display:flex;align-items:center;gap:5px}
"""

_CHARTS = """
.chart,.axis,.strip,td svg{display:block;width:100%;overflow:visible}
text{fill:var(--soft);font-size:11.5px;font-weight:400;text-anchor:middle}
.band{fill:var(--band)}.chance{stroke:var(--data);stroke-dasharray:4 4}
.bar{fill:var(--data)}.bar text{fill:var(--ink)}
.odd,.odd text{fill:var(--problem);font-weight:700}
.rule{stroke:var(--rule)}.base{stroke:var(--soft)}
.limit{stroke:var(--ink);stroke-dasharray:3 3}
.range{stroke:var(--data);stroke-width:4;stroke-linecap:round;opacity:.55}
.dot{fill:var(--data);stroke:var(--card);stroke-width:1.5}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{text-align:right}
th:first-child{text-align:left}
thead th{color:var(--soft);font-size:12.5px;font-weight:400;vertical-align:bottom}
tbody th{font-weight:600}
.ranges{white-space:nowrap}
.ranges tr>*+*{padding-left:12px}
.ranges tr>:nth-child(2){width:100%;padding:0 6px 0 16px;text-align:left}
.ranges td svg{height:24px}.tall td svg{height:64px}
.listing tr>*{padding:7px 0 7px 6px;border-bottom:1px solid var(--rule)}
.listing tr>:first-child{min-width:72px;padding-left:0;overflow:hidden;overflow-wrap:anywhere}
.listing tbody tr>*{vertical-align:top}.listing td{white-space:nowrap}
.meter{display:inline-block;width:70px;height:7px;margin-right:8px;background:var(--band)}
.meter i{display:block;height:100%;background:var(--data)}
.along h3{margin:10px 0 3px;font-size:13px}
.along small{display:inline;margin-left:4px}
.strip{border-bottom:1px solid var(--soft)}
.strip path{fill:var(--step)}
.along .axis text:first-child{text-anchor:start}
.names{position:relative;height:38px;color:var(--soft);font-size:12px;line-height:16px}
.names span{position:absolute;top:0;bottom:0;padding:0 4px;border-left:1px solid var(--rule);
overflow:hidden;white-space:nowrap}
.names .row0{top:18px;z-index:1;background:var(--card)}
.names .back{border-left:0;border-right:1px solid var(--rule)}
"""

_LAYOUTS = f"""
@container (width<{NARROW}px){{
.place.wide,.meter{{display:none}}
.switch label{{font-size:12.5px}}.switch b{{display:block;margin:0}}
.crowded text{{font-size:9.5px}}
.listing{{font-size:12.5px}}.listing small{{font-size:11.5px}}
.deck .arrow{{transform-box:fill-box;transform-origin:center;scale:1.7}}
.edge{{stroke-width:2}}.clearing{{stroke-width:7}}.clearing+.edge{{stroke-width:3.5}}
.lap{{stroke-width:1}}.lap .halo{{display:none}}
}}
@container (width<640px){{.names .wide{{display:none}}}}
@media screen and (max-width:520px){{
body{{padding:20px 8px}}header{{padding:0 8px}}main{{gap:10px}}section{{padding:16px 14px}}
}}
@media screen and (min-width:760px),print{{
#wins,#deciders{{grid-column:span 3}}
}}
@media screen and (min-width:1000px){{
main{{grid-template-rows:auto 1fr}}
#findings,#glance{{grid-column:1/3}}
#map{{position:sticky;top:12px;grid-area:1/3/3/7;align-self:start}}
#laps,#laps+section{{grid-column:span 3}}
}}
@media print{{
@page{{margin:14mm}}
body{{padding:0;background:none;font-size:13px}}
main{{display:block}}
section{{padding:12px 0 16px;border-width:1px 0 0;border-radius:0;break-inside:avoid}}
#findings{{break-inside:auto}}
#wins,#deciders{{display:inline-block;width:48%;vertical-align:top}}
#wins{{margin-right:4%}}
.switch{{display:none}}
.map{{max-width:560px}}
}}
"""


def _heat() -> str:
    rules = [f":root{{{';'.join(f'--step{n}:{each}' for n, each in enumerate(COLOURS))}}}"]
    rules += [f".step{step}{{--step:var(--step{step})}}" for step in range(len(COLOURS))]
    for kind in MEASURES:
        chosen, label = f"#{kind}:checked~", f".switch [for={kind}]"
        rules += [
            f"{chosen}.of-{kind}{{display:flex}}",
            f"{chosen}{label}{{background:var(--ink);color:var(--card)}}",
            f"#{kind}:focus-visible~{label}{{outline:2px solid var(--focus);outline-offset:1px}}",
            *(f"{chosen}.map .{kind}{n}{{color:var(--step{n})}}" for n in range(1, len(COLOURS))),
        ]
    return "\n".join(rules)


STYLE = _THEMES + _PAGE + _MAP + _CHARTS + _LAYOUTS + _heat()
