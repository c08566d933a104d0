"""Sliders for the chapters, and checks for the exercises."""

from slm_helpers.teaching.afresh import start_afresh
from slm_helpers.teaching.checks import Checks
from slm_helpers.teaching.sliders import explore
