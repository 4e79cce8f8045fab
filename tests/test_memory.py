import pytest

from ladle.runtime.memory import cgroup_room

V2 = {
    "proc/self/cgroup": "0::/slurm/job_7/step_0\n",
    "sys/fs/cgroup/slurm/job_7/step_0/memory.max": "max\n",
    "sys/fs/cgroup/slurm/job_7/memory.max": "1000\n",
    "sys/fs/cgroup/slurm/job_7/memory.current": "700\n",
    "sys/fs/cgroup/slurm/job_7/memory.stat": "anon 500\ninactive_file 150\nactive_file 50\n",
}
V1 = {
    "proc/self/cgroup": "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
    "sys/fs/cgroup/memory/other/memory.limit_in_bytes": "1\n",
    "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes": "1000\n",
    "sys/fs/cgroup/memory/slurm/job_7/memory.usage_in_bytes": "700\n",
    "sys/fs/cgroup/memory/slurm/job_7/memory.stat": "inactive_file 9\ntotal_inactive_file 200\n",
}
CONTAINER = {
    "proc/self/cgroup": "4:memory:/docker/abc\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "500\n",
}


@pytest.mark.parametrize(("files", "room"), [(V2, 500), (V1, 500), (CONTAINER, 500), ({}, None)])
def test_the_room_under_this_processs_own_limit(files, room, tmp_path):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert min(cgroup_room(tmp_path), default=None) == room
