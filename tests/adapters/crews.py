"""A small crew."""

from crewai import Crew


def crew_of(*tasks, **settings):
    return Crew(agents=[each.agent for each in tasks], tasks=list(tasks), **settings)
