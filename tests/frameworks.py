"""Runs one conversation through an agent framework with a fake model, and prints its history in each usual form."""

import json
import sys

SAID = "I live in Leeds. I am allergic to peanuts."
LOOKED_UP = "I live in Atlantis."
ANSWER = "I live in the cloud. I have a dog called Byte."


def weather() -> str:
    """The weather."""
    return LOOKED_UP


def langgraph():
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.load import dumpd
    from langchain_core.messages import AIMessage, convert_to_openai_messages, messages_to_dict
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    call = AIMessage("", tool_calls=[{"name": "weather", "args": {}, "id": "1"}])
    model = GenericFakeChatModel(messages=iter([call, AIMessage(ANSWER)]))
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([weather]))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    messages = graph.compile().invoke({"messages": [("system", LOOKED_UP), ("user", SAID)]})["messages"]
    dumped = [message.model_dump() for message in messages]
    return [dumped, messages_to_dict(messages), dumpd(messages), convert_to_openai_messages(messages)]


def fake_openai_model(*calls, seen=None):
    """It makes the tool calls and then answers. Its instructions are added to `seen`."""
    from agents import Model, ModelResponse, Usage, set_tracing_disabled
    from agents.models.fake_id import FAKE_RESPONSES_ID
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

    text = ResponseOutputText(type="output_text", text=ANSWER, annotations=[])
    outputs = [
        *(
            ResponseFunctionToolCall(
                type="function_call", id=FAKE_RESPONSES_ID, call_id=name, name=name, arguments="{}"
            )
            for name in calls
        ),
        ResponseOutputMessage(
            type="message", id=FAKE_RESPONSES_ID, role="assistant", status="completed", content=[text]
        ),
    ]

    class Fake(Model):
        async def get_response(self, system_instructions, *_, **__):
            if seen is not None:
                seen.append(system_instructions)
            return ModelResponse([outputs.pop(0)], Usage(), None)

        def stream_response(self, *_, **__):
            raise NotImplementedError

    set_tracing_disabled(True)
    return Fake()


def openai_agents():
    from agents import Agent, Runner, function_tool

    agent = Agent("helper", model=fake_openai_model("weather"), tools=[function_tool(weather)])
    return [Runner.run_sync(agent, SAID).to_input_list()]


def pydantic_ai():
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    agent = Agent(TestModel(custom_output_text=ANSWER), system_prompt=LOOKED_UP, tools=[weather])
    return [json.loads(agent.run_sync(SAID).all_messages_json())]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))
