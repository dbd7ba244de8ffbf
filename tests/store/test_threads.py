from concurrent.futures import ThreadPoolExecutor

import pytest

from whyset.common.settings import Settings
from whyset.store.store import Store


@pytest.fixture(params=["sqlite", "postgres"])
def threads(request):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with Store(Settings(database_url=url)) as store:
        yield store.threads


def test_callers_at_once_share_one_thread_lose_no_turn_and_decide_once(threads):
    def ask(number):
        thread = threads.labelled("bot/7", "chat")
        return thread.id, threads.add(thread.id, f"问题\0{number}", "answer", "approval", None, "{}", waits=True)

    with ThreadPoolExecutor(4) as pool:
        ids, numbers = zip(*pool.map(ask, range(8)), strict=True)
        decisions = list(pool.map(lambda _: threads.decide(ids[0], 1, approved=True), range(8)))
    assert (len(set(ids)), sorted(numbers), sum(decisions)) == (1, [*range(1, 9)], 1)

    threads.summarise(ids[0], "Up to the fifth.", 5)
    thread = threads.get("bot/7", ids[0])
    early, late = threads.fork(thread, 2), threads.fork(thread, 6)
    threads.remove(thread)
    assert (early.summary, late.summary) == ("", "Up to the fifth.")
    assert [turn.approval for turn in threads.turns(early.id)] == ["approved", "lapsed"]
    assert threads.turns(thread.id) == []
