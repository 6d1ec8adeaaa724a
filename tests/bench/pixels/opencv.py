"""The pixel benchmark's peer: OpenCV's template matching across scales. It answers a case a line."""

import json
import sys
import time

import cv2

SCALES = (1, 1.25, 1.5, 2, 0.8, 2 / 3, 0.5)
THRESHOLD = 0.8


def locate(reference: str, box: list[int], screen: str) -> dict[str, float] | None:
    x, y, width, height = box
    template = cv2.imread(reference, cv2.IMREAD_GRAYSCALE)[y : y + height, x : x + width]
    image = cv2.imread(screen, cv2.IMREAD_GRAYSCALE)
    best, point = THRESHOLD, None
    for scale in SCALES:
        scaled = cv2.resize(template, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        if scaled.shape[0] > image.shape[0] or scaled.shape[1] > image.shape[1]:
            continue
        _, score, _, (left, top) = cv2.minMaxLoc(cv2.matchTemplate(image, scaled, cv2.TM_CCOEFF_NORMED))
        if score > best:
            best, point = score, {"x": left + scaled.shape[1] / 2, "y": top + scaled.shape[0] / 2}
        if best > 0.99:
            break
    return point


for line in sys.stdin:
    began = time.perf_counter()
    found = locate(**json.loads(line))
    print(json.dumps({"point": found, "ms": (time.perf_counter() - began) * 1000}))
