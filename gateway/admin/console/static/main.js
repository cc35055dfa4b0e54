// Shows the page that the URL names, once the gateway has said who the user is.

import { forgetLogin, get, hasLogin } from "./api.js";
import { bridgesPage } from "./pages/bridges.js";
import { connectionsPage } from "./pages/connections.js";
import { delayedPage } from "./pages/delayed.js";
import { destinationPage } from "./pages/destination.js";
import { destinationsPage } from "./pages/destinations.js";
import { fleetPage } from "./pages/fleet.js";
import { loginPage } from "./pages/login.js";
import { messagesPage } from "./pages/messages.js";
import { subscriptionsPage } from "./pages/subscriptions.js";
import { whyPage } from "./pages/why.js";
import { currentRoute, href } from "./route.js";
import { show } from "./screen.js";
import { byId, h } from "./ui/dom.js";
import { patch } from "./ui/patch.js";
import { button, tabLink } from "./ui/widgets.js";

/** @type {Map<string, (query: import("./route.js").Route["query"]) => import("./screen.js").Page>} */
const pages = new Map(Object.entries({
  destination: destinationPage,
  messages: messagesPage,
  why: whyPage,
  delayed: delayedPage,
  subscriptions: subscriptionsPage,
  connections: connectionsPage,
  bridges: bridgesPage,
  fleet: fleetPage,
}));

const sections = [["", "Destinations"], ["subscriptions", "Subscriptions"], ["connections", "Connections"], ["bridges", "Bridges"], ["fleet", "Fleet"]];

/** @type {Identity | undefined} */
let identity;

async function showRoute() {
  showTopBar();
  if (!identity) return show({ title: "Loading", parts: [{ key: "identity", render: identify }] }, askForLogin);
  const { page, query } = currentRoute();
  return show((pages.get(page) ?? destinationsPage)(query), askForLogin);
}

/** @param {AbortSignal} signal */
async function identify(signal) {
  identity = await get("whoami", {}, signal);
  showRoute();
  return null;
}

function askForLogin() {
  identity = undefined;
  forgetLogin();
  showTopBar();
  show(loginPage(showRoute), askForLogin);
}

function showTopBar() {
  const { page, query } = currentRoute();
  const current = sections.some(([name]) => name === page) ? page : query.subscription ? "subscriptions" : "";
  const withheld = [!identity?.monitor && "bridges", !(identity?.monitor && identity.member) && "fleet"];
  const offered = sections.filter(([name]) => identity && !withheld.includes(name));
  patch(byId("sections"), offered.map(([name, title]) => tabLink(href(name), title, name === current)));
  patch(byId("account"), identity && [
    h("span", { class: "muted" }, [identity.user, identity.member, identity.version].filter(Boolean).join(" · ")),
    hasLogin() && button("Log out", askForLogin, "small"),
  ]);
}

// Content comes after the browser has tried to scroll, so the position is kept in the history and restored here.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ top: scrollY }, ""), { capture: true });
addEventListener("hashchange", async () => {
  const top = history.state?.top;
  await showRoute();
  if (top !== undefined) scrollTo({ top });
});
showRoute();
