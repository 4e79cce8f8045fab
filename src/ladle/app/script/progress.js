// Follows the project's job. The page that started it goes on to its result.

let isFollowing = false;
// A job that had ended before this page was opened is only offered, unless the page was opened to wait for it.
const endedBefore = $("job-stage") || new URL(location).searchParams.has("waits") ? null : $("job");

async function followJob() {
  if (isFollowing || !$("job").dataset.status || $("job") === endedBefore) return;
  isFollowing = true;
  try {
    let job;
    while ($("job").dataset.status) {
      job = await (await fetch($("job").dataset.status)).json();
      if (!["running", "stopping"].includes(job.state)) break;
      showJob(job);
      await new Promise((resolve) => setTimeout(resolve, 250));
    }
    const isWaiting = [job.origin, job.destination].some((address) => decodeURIComponent(address) === decodeURIComponent(here()));
    if (isWaiting && ["done", "stopped"].includes(job.state)) leaveFor(job.destination);
    else await refresh();
  } catch {
    showProblem($("job").firstElementChild ?? $("job"), UNREACHABLE);
  }
  isFollowing = false;
}

function showJob({ stage, detail, share, seconds }) {
  if (!$("job-stage")) return;
  if ($("job-stage").textContent !== stage) $("job-stage").textContent = stage;
  $("job-detail").textContent = detail;
  $("job-time").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  if (share === null) $("job-share").removeAttribute("value");
  else $("job-share").value = share;
}

addEventListener("refreshed", followJob);
followJob();
