"""Finds, loads, samples and trains a diffusion model. Only this package loads one."""
