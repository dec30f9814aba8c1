"""Threads, tasks, forks, signals and kills at once. Usage: soak.py SEED SECONDS

Each process appends to `finished` the ticket of every call that has returned, and prints any exception that
did not reach it. A process that hangs is ended by the test's timeout.
"""

import asyncio
import itertools
import os
import random
import signal
import sys
import threading
import time
import warnings

import agentlog

warnings.filterwarnings("ignore", ".*multi-threaded.*")
warnings.filterwarnings("ignore", ".*never awaited.*")
agentlog.enable()
chance = random.Random(int(sys.argv[1]))
until = time.monotonic() + float(sys.argv[2])
finished = os.open("finished", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
tickets = itertools.count()
deadlines = []
is_over = False


class Refused(Exception):
    pass


@agentlog.tool
def work(ticket, error=None):
    sys.stdout.write("")
    if error:
        raise error
    return ticket


@agentlog.tool
async def async_work(ticket, error=None, seconds=0):
    await asyncio.sleep(seconds)
    if error:
        raise error
    return ticket


def new_ticket():
    return f"{os.getpid()}-{next(tickets)}"


def note(ticket):
    os.write(finished, f"{ticket}\n".encode())


def complain(text):
    os.write(1, f"{text}\n".encode())


def one_call():
    ticket, error = new_ticket(), Refused() if chance.random() < 0.05 else None
    try:
        work(ticket, error)
    except Refused as caught:
        if caught is not error:
            complain(f"{ticket} got another call's exception")
    else:
        if error:
            complain(f"{ticket} lost its exception")
    note(ticket)


def in_thread():
    while not is_over:
        with agentlog.session("thread"):
            for _ in range(20):
                one_call()
        time.sleep(0.02)


async def in_tasks():
    while not is_over:
        for ticket in await asyncio.gather(*(async_work(new_ticket()) for _ in range(5))):
            note(ticket)
        ticket, error = new_ticket(), Refused()
        failing = asyncio.create_task(async_work(ticket, error))
        waiting = asyncio.create_task(async_work(new_ticket(), seconds=1000))
        await asyncio.sleep(0)
        waiting.cancel()
        if (await asyncio.gather(failing, waiting, return_exceptions=True))[0] is not error:
            complain(f"{ticket} lost its exception in a task")
        if not waiting.cancelled():
            complain("a cancellation was lost")
        note(ticket)
        await asyncio.sleep(0.02)


def expire(number, frame):
    deadlines.append(chance.choice((TimeoutError, ValueError, KeyboardInterrupt))("deadline"))
    raise deadlines[-1]


def until_deadline():
    deadlines.clear()
    try:
        signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.0001, 0.005))
        while not deadlines:
            one_call()
        complain("a deadline was lost")
    except (TimeoutError, ValueError, KeyboardInterrupt) as error:
        if deadlines != [error]:
            complain(f"{error!r} is not the deadline")


def in_child():
    try:
        for _ in range(5):
            until_deadline()
    except BaseException as error:
        complain(f"a child raised {error!r}")
    os._exit(0)


def send_signals():
    while not is_over:
        os.kill(os.getpid(), signal.SIGUSR1)
        time.sleep(0.003)


signal.signal(signal.SIGALRM, expire)
signal.signal(signal.SIGUSR1, lambda *_: note(work(new_ticket())))
targets = (in_thread, in_thread, lambda: asyncio.run(in_tasks()), send_signals)
threads = [threading.Thread(target=target) for target in targets]
for thread in threads:
    thread.start()
forks = 0
while forks < 6 or time.monotonic() < until:
    forks += 1
    child = os.fork() or in_child()
    for _ in range(chance.randrange(5)):
        until_deadline()
    ending = 0
    if chance.random() < 0.5:
        os.kill(child, ending := chance.choice((signal.SIGKILL, signal.SIGTERM)))
    if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) not in (0, -ending):
        complain(f"a child ended with {code}")
is_over = True
for thread in threads:
    thread.join()
if "write" in vars(sys.stdout):
    complain("a wrapper was left on sys.stdout")
