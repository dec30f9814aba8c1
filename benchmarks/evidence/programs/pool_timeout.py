"""A timeout given in milliseconds is passed on as seconds, and a worker's call refuses it."""

from concurrent.futures import ThreadPoolExecutor

from chores import chores

from agentlog import tool


@tool
def read_config(service):
    return {"host": "thumbs.internal", "timeout": 4500, "workers": 2}


@tool
def resize(image, timeout_s):
    if timeout_s > 300:
        raise ValueError("the timeout may be at most 300 s")
    return image.replace(".png", "-small.png")


def main():
    config = read_config("thumbnails")
    chores()
    with ThreadPoolExecutor(config["workers"]) as pool:
        futures = [pool.submit(resize, image, config["timeout"]) for image in ("a.png", "b.png")]
        print([future.result() for future in futures])


chores()
main()
