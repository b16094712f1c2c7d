#!/usr/bin/env python3
from cpgkit.cli.process import launch

launch("profile")
