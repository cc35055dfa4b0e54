import { request } from "../api.js";
import { confirm } from "../dialogs/dialog.js";
import { figure } from "../parts/backlog.js";
import { listPage } from "../parts/list.js";
import { relative } from "../ui/format.js";
import { button, muted } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query */
export function connectionsPage(query) {
  return listPage("Connections", { path: "connections", query, key: (row) => row.id, columns: () => columns, empty: "No client is connected." });
}

/** @type {import("../ui/table.js").Column<Connection>[]} */
const columns = [
  { title: "Address", kind: "wide", cell: (row) => [row.address, row.member && muted(` at ${row.member}`)] },
  { title: "Protocol", cell: (row) => row.protocol },
  { title: "User", cell: (row) => row.user },
  { title: "Client ID", cell: (row) => row.client_id },
  { title: "Consumers", kind: "number", cell: (row) => figure(row.consumers) },
  { title: "Connected", kind: "number", cell: (row) => relative(row.since) },
  { title: "Actions", kind: "actions", cell: (row) => button("Disconnect", () => disconnect(row), "small") },
];

/** @param {Connection} connection */
function disconnect({ id, address }) {
  confirm(`Disconnect ${address}`, "The messages that it holds are delivered again. The client may connect anew.", "Disconnect",
    () => request("DELETE", "connection", { id }));
}
