"""Runs a Python recipe of docs/agents.md with a fake model. Prints what the model was given in each of two chats."""

import json
import sys

from frameworks import ANSWER, SAID, fake_openai_model

CHATS = [("first", SAID), ("second", "Where do I live?")]


def langgraph(recipe, user, seen):
    from langchain_core.messages import AIMessage
    from langchain_core.runnables import RunnableLambda
    from langgraph.graph import START, MessagesState, StateGraph

    recipe["model"] = RunnableLambda(lambda messages: seen.append(str(messages[0])) or AIMessage(ANSWER))
    graph = StateGraph(MessagesState).add_node(recipe["respond"]).add_edge(START, "respond").compile()
    for chat, text in CHATS:
        state = graph.invoke({"messages": [text]}, {"configurable": {"user": user, "thread_id": chat}})
        assert state["messages"][-1].text == ANSWER


def openai_agents(recipe, user, seen):
    from agents import Agent

    for chat, text in CHATS:
        agent = Agent("helper", instructions="Be brief.", model=fake_openai_model(seen=seen))
        assert recipe["respond"](agent, user, chat, text) == ANSWER


def pydantic_ai(recipe, user, seen):
    from pydantic_ai import Agent, ModelResponse, TextPart
    from pydantic_ai.models.function import FunctionModel

    def answer(_, info):
        seen.append(str(info.instructions))
        return ModelResponse([TextPart(ANSWER)])

    for chat, text in CHATS:
        assert recipe["respond"](Agent(FunctionModel(answer), instructions="Be brief."), user, chat, text) == ANSWER


if __name__ == "__main__":
    framework, user = sys.argv[1:]
    recipe, seen = {}, []
    exec(sys.stdin.read(), recipe)
    globals()[framework](recipe, user, seen)
    print(json.dumps(seen))
