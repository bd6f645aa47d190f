import pytest

from tensorcore.backends.cpu.quota import cpu_quota

V1 = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n"


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "want"),
    [
        pytest.param(None, {}, None, id="no cgroups"),
        pytest.param("0::/\n", {"cpu.max": "max 100000\n"}, None, id="no limit"),
        pytest.param("0::/\n", {"cpu.max": "200000 100000\n"}, 2, id="whole"),
        pytest.param("0::/\n", {"cpu.max": "125000 50000\n"}, 3, id="rounds up"),
        pytest.param("0::/\n", {"cpu.max": "1000 100000\n"}, 1, id="at least one"),
        pytest.param("0::/a/b:c\n", {"a/b:c/cpu.max": "3 1\n", "a/cpu.max": "5 1\n"}, 3, id="own group"),
        pytest.param("0::/a/b\n", {"a/b/cpu.max": "8 1\n", "a/cpu.max": "4 1\n"}, 4, id="ancestor"),
        pytest.param("0::/a\n", {"b/cpu.max": "1 1\n"}, None, id="sibling"),
        pytest.param(V1, version_1("cpu/docker/abc", 300000), 3, id="version 1"),
        pytest.param(V1, version_1("cpu", 200000), 2, id="version 1 in a container"),
        pytest.param(V1, version_1("cpu,cpuacct", 200000), 2, id="version 1 without the short name"),
        pytest.param(V1, version_1("cpu", -1) | version_1("cpu/other", 1), None, id="version 1 without a limit"),
        pytest.param("\nnonsense\n0::/\n", {"cpu.max": "2 1\n"}, 2, id="odd lines"),
        pytest.param("0::/\n", {"cpu.max": "100000 0\n"}, None, id="odd period"),
    ],
)
@pytest.mark.posix
def test_the_quota_is_the_tightest_limit_above_the_process(tmp_path, groups, files, want):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path) == want
