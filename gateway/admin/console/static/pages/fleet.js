import { listPage } from "../parts/list.js";
import { badge } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query */
export function fleetPage(query) {
  return listPage("Fleet", { path: "members", query, key: (row) => row.name, columns: () => columns, empty: "This gateway is not in a fleet." });
}

/** @type {import("../ui/table.js").Column<Member>[]} */
const columns = [
  { title: "Member", kind: "wide", cell: (row) => [row.name, row.self && badge("this gateway")] },
  { title: "State", cell: (row) => (row.reachable ? badge("reachable", "good") : badge("unreachable", "bad")) },
];
