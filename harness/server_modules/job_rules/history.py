"""Lets one Galaxy run the same workflow on Pulsar and locally."""


def by_history(job, tool):
    return "pulsar" if job.history.name == "on Pulsar" and "cpgkit" in tool.id else "local"
