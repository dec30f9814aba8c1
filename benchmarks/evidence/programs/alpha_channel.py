"""One picture has a fourth channel for transparency, and the means of three cannot be taken from it."""

import numpy as np
from chores import chores

from agentlog import tool

MEANS = np.array([0.485, 0.456, 0.406])


@tool
def listing_photos(listing):
    return ["front.jpg", "kitchen.jpg", "floorplan.png", "garden.jpg", "street.jpg"]


@tool
def decode_image(file):
    channels = 4 if file.endswith(".png") else 3
    return np.random.default_rng(len(file)).integers(0, 256, (24, 24, channels), dtype=np.uint8)


def normalised(pixels):
    return pixels / 255 - MEANS


def main():
    chores()
    images = [decode_image(file) for file in listing_photos("L-7730")]
    chores()
    print(np.stack([normalised(image) for image in images]).shape)


main()
