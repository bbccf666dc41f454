"""What chance alone would draw, and what may be claimed beyond it. Every test of every analysis is made here.

`chance` has the units that chance moves. There is a null for two sides (`comparisons`), for a curve (`courses`) and
for a chain of word vectors (`controls`). `families` corrects many tests, and decides how many draws each needs.
`accounts` gives a change that passed its shape and date (`dating`) and checks it against the mix of sources (`mixes`).
`claims` turns the outcome into verdicts.
"""
