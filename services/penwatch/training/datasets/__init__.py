"""Labelled pictures as Roboflow, CVAT and LabelImg save them."""
