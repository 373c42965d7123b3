"""The interface that the SBFT pipeline gives its generators, on skidpad's simulator.

Names and behaviour that look odd are that interface's. docs/sbft.md lists them.
"""
