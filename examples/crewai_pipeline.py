"""Four CrewAI tasks, each gated. It needs the crewai extra."""

from four_agents import ROLES, TASK, options, scripted_reply, show

# isort: split
from crewai import LLM, Agent, BaseLLM, Crew, Task

from boundary_gate.adapters.crewai import gate_tasks, reports

chosen = options()


class ScriptedLLM(BaseLLM):
    def call(self, messages, *args, **kwargs):
        return "Final Answer: " + scripted_reply(self.model, "\n".join(message["content"] for message in messages))


def task(role):
    if chosen.model:
        llm = LLM(model=chosen.model, provider="openai", base_url=chosen.base_url, api_key=chosen.api_key)
    else:
        llm = ScriptedLLM(model=role)
    agent = Agent(role=role, goal=TASK, backstory="You are careful with figures.", llm=llm)
    return Task(description=ROLES[role], expected_output="One or two sentences.", agent=agent)


tasks = gate_tasks(map(task, ROLES), chosen.gate)
result = Crew(agents=[each.agent for each in tasks], tasks=tasks).kickoff()
show(reports(result), result.raw)
