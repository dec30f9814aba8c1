"""From a recorded crash to a patch for it, or to the reason why there is none."""
