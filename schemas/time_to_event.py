"""Any table with a `time` and an `event`. For other names, call `time_to_event` yourself."""

from radcheck.checks import time_to_event

schema = time_to_event()
