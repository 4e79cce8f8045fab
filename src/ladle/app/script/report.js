// The report as a page of the app: it follows the project's names, and says if one isn't saved.

const notice = html("p", { class: "notice", role: "alert", hidden: "" });
document.body.append(notice);
const showNotice = (text) => Object.assign(notice, { textContent: text, hidden: !text });

addEventListener("refused", ({ detail }) => showNotice(detail.problem));
addEventListener("kept", () => showNotice(""));
addEventListener("behind", async ({ detail: revision }) => {
  const { response, text, isCurrent } = await fetchLatest(data.currentNames);
  if (!isCurrent) return;
  keeping.revision = revision;
  const saved = response.headers.get("content-type").includes("json") && JSON.parse(text);
  if (saved.key === data.key) showNames(saved);
  else showNotice(say("This page is behind. Load it again to see the latest."));
});
