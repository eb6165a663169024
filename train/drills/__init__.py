"""Drills: plain sentences, written by script, that state, misstate or miss a fact.

The labelled texts are long and freely reworded, so they say little about the plainest case of all.
"""
