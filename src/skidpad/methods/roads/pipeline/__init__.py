"""The interface that the SBFT pipeline gives its generators, on skidpad's simulator.

Names and behaviour that look odd are that interface's. docs/reference/sbft.md lists them.

Entrants pin old libraries, and their own PyTorch. So this runs in any Python from 3.9 that has
NumPy, loads nothing of skidpad's, and asks the program for all that it needs.
"""
