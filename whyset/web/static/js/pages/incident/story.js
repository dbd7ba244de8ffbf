// Why: the rule with its numbers, the way from the culprit to the keys, and the leads.
import { openAdoption } from "../../lib/adoption.js";
import { h } from "../../lib/dom.js";
import { notice } from "../../lib/feedback.js";
import { period } from "../../lib/format.js";
import { culpritOf } from "../../lib/incidents.js";
import { caution, leadBox } from "../../lib/leads.js";
import { told } from "../../lib/messages.js";
import { may, t } from "../../lib/page.js";
import { button, card, disclosure, keyLink } from "../../lib/parts.js";
import { ruleBox } from "../../lib/reasons.js";

const LEADS_SHOWN = 3;

function why(incident, { key, main, detail, window, rules, meanings }) {
  if (!key) return null;
  const box = (rule, index) => [
    rule.outcome === "unknown" && h("h3", t("Can't tell")),
    ruleBox(rule, h("p.muted.small", meanings[index])),
  ];
  return card(
    t("Why"),
    { note: period(...window), tools: h("a", { href: keyLink(incident.run, key).href }, t("Why not another cause?")) },
    h(
      ".pad.stack.tight",
      h("p.text", h("b.mono", key), " ", t("is in {name}", { name: main }), detail && `: ${told(detail)}`),
      incident.unexplained && notice("warn", null, t("No rule explains this.")),
      rules.map(box),
    ),
  );
}

function topology(incident, top, onPick) {
  function branch(node) {
    const others = node.is_own ? [] : (node.causes ?? []);
    const name =
      node.key === null
        ? h("b.text", culpritOf(incident) || incident.cause || t("No cause"))
        : button(node.key, () => onPick(node.key), "link mono");
    const remark =
      node.key !== null && !node.is_own && (others.join(", ") || (node.causes ? t("Alerting") : t("Not alerting")));
    const tone = node === top ? "top" : node.is_own ? "bad" : "plain";
    const rest = [
      node.more > 0 && h("li", h(".node.bad", t("and {count} more", { count: node.more }))),
      node.quiet > 0 && h("li", h(".node.good", t("Not alerting: {count}", { count: node.quiet }))),
    ].filter(Boolean);
    const relations = [...new Set(node.below.map((each) => each.relation).filter(Boolean))];
    return h(
      "li",
      h(
        ".node",
        { class: tone },
        name,
        remark && h("span.muted.small", remark),
        relations.length > 0 && h("span.muted.small", t("{relation} of", { relation: relations.join(", ") })),
      ),
      node.below.length + rest.length > 0 && h("ul", node.below.map(branch), rest),
    );
  }
  return card(
    t("From the culprit to the keys"),
    { note: t("Click a key for its curves") },
    h(".pad.scroll", h("ul.tree", branch(top))),
  );
}

function leads(incident, found) {
  const adopt = (place) =>
    button(t("Adopt"), () => openAdoption(incident.run, { lead: place }, incident.corrections[0]?.causes[0]), "link");
  const box = ([place, lead]) => leadBox(lead, may("operator") && adopt(place));
  const rest = found.slice(LEADS_SHOWN);
  const more =
    rest.length > 0 && disclosure(t("and {count} more", { count: rest.length }), h(".stack.tight", rest.map(box)));
  return (
    found.length > 0 &&
    card(t("Leads"), { note: caution() }, h(".pad.stack.tight", found.slice(0, LEADS_SHOWN).map(box), more))
  );
}

export const storyCards = (incident, story, onPick) => [
  why(incident, story),
  leads(incident, story.leads),
  topology(incident, story.topology, onPick),
];

/** What the incident itself kept, for when its run has been deleted. */
export const keptEvidence = ({ figures }) =>
  figures.length > 0 &&
  card(
    t("Evidence"),
    {},
    h(
      ".list",
      figures.map((each) => h("p.text", told(each))),
    ),
  );
