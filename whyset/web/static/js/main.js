import { action, failure } from "./lib/feedback.js";
import { send } from "./lib/api.js";
import { label } from "./lib/labels.js";
import { language, visitor } from "./lib/page.js";

const main = document.getElementById("main");
const prefer = (name, value) => (document.cookie = `whyset_${name}=${value}; path=/; max-age=31536000; samesite=lax`);

document.getElementById("language").onclick = () => {
  prefer("language", language === "zh" ? "en" : "zh");
  location.reload();
};
document.getElementById("theme").onclick = () => {
  const sheet = document.getElementById("dark");
  const wasDark = matchMedia(sheet.media).matches;
  sheet.media = wasDark ? "not all" : "all";
  prefer("theme", wasDark ? "light" : "dark");
  document.dispatchEvent(new Event("theme"));
};
if (visitor.name) {
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  document.getElementById("role").textContent = label(visitor.role);
  document.getElementById("signout").onclick = action(async () => {
    await send("/signout", { method: "POST" });
    location.assign("/signin");
  });
}

try {
  const page = await import(`./pages/${document.body.dataset.page}.js`);
  await page.default(main);
} catch (error) {
  main.replaceChildren(failure(error, () => location.reload()));
}
