"""What Supermemory's schemas require of each reply. Its clients check none of this, so the tests do.

A shape is a type, a tuple of alternatives, a list of one shape, or a dict of fields. A key ending in ? may be absent.
"""

import re
from datetime import datetime

NUMBER = (int, float)
TEXT_OR_NULL = (str, None)
OBJECT_OR_NULL = (dict, None)
TIME = datetime
TIMES = {"createdAt": TIME, "updatedAt": TIME}
PAGINATION = {"currentPage": int, "totalItems": int, "totalPages": int, "limit": int}
REF = {"id": str, "status": str}
ERRORS = [{"id": str, "error": str}]
FLAGS = {"isStatic": bool, "isInference": bool, "isLatest": bool, "isForgotten": bool, "version": int}

BRIEF = {"id": str, "title": TEXT_OR_NULL, "type": str, "summary": TEXT_OR_NULL, "metadata": dict, "system": TIMES}
RELATIVES = [{"id": str, "relation": str, "memory": str, "metadata": dict, "system": {"updatedAt": TIME}}]
INCLUDED = {"related?": {"parents": RELATIVES, "children": RELATIVES, "siblings": RELATIVES}, "document?": BRIEF}
MEMORY = {"id": str, "memory": str, "metadata": dict, **FLAGS, "system": TIMES, "included?": INCLUDED}
CHUNK = {"id": str, "position": int, "content": str, "type": str, "metadata": dict, "system": {"createdAt": TIME}}
DOCUMENT = {
    **BRIEF,
    "content": TEXT_OR_NULL,
    "system": {"status": str, "dreamingStatus": str, **TIMES},
    "chunks?": [CHUNK],
    "memories?": [MEMORY],
}
HIT = {"id": str, "metadata": dict, "similarity": NUMBER, "memory?": str, "chunk?": str}
FACTS = [{"id": str, "memory": str}]
FORGOT = {"count": int, "matches": FACTS, "errors": ERRORS}
NAMESPACE = {"namespace": str, "supportingContext": TEXT_OR_NULL, "system": TIMES}
COUNTS = {"deletedDocumentsCount": int, "deletedMemoriesCount": int}
SUMMARY = {"id": str, "documentCount": int, "memoryCount": int, "description": TEXT_OR_NULL}

ROW = {
    **dict.fromkeys(["customId", "connectionId", "title", "summary", "filepath"], TEXT_OR_NULL),
    **{"id": str, "type": str, "status": str, "metadata": OBJECT_OR_NULL, "containerTags": [str], **TIMES},
}
CHAINED = {"id": str, "memory": str, "version": int, "parentMemoryId": TEXT_OR_NULL, "rootMemoryId": TEXT_OR_NULL}
EXPIRY = {"forgetAfter": (TIME, None), "forgetReason": TEXT_OR_NULL, "metadata": OBJECT_OR_NULL, "createdAt": TIME}
ENTRY = {**CHAINED, **FLAGS, **TIMES, "sourceCount": int, "metadata": OBJECT_OR_NULL}
CONTEXT = [{"memory": str, "relation": str, "updatedAt": TIME}]
LEGACY_HIT = {
    **HIT,
    "updatedAt": TIME,
    "context?": {"parents": CONTEXT, "children": CONTEXT, "related": CONTEXT},
    "documents?": [{"id": str, **TIMES}],
}
FOUND = {"results": [LEGACY_HIT], "total": int, "timing": NUMBER}
CANDIDATES = [{"id": str, "memory": str, "score": NUMBER}]
BUCKETS = [{"key": str, "description": str}]
TAG = {"containerTag": str, "name": TEXT_OR_NULL, "entityContext": TEXT_OR_NULL, "profileBuckets": BUCKETS, **TIMES}
SETTINGS = {"filterPrompt": TEXT_OR_NULL, "profileBuckets": BUCKETS}
N, T = "/ns/[^/]+", "/v3/container-tags"

# The first pattern that matches a method and path counts.
REPLIES = {
    f"POST {N}/document/batch": {"count": int, "failed": int, "results": [REF]},
    f"(POST|PATCH) {N}/document(/.+)?": REF,
    f"GET {N}/document/.+": DOCUMENT,
    f"DELETE {N}/document": {"count": int, "errors": ERRORS},
    f"POST {N}/search": {
        "searchTime": NUMBER,
        "results": [{**HIT, "isLatest": bool, "isInference": bool, "system": TIMES, "included?": INCLUDED}],
    },
    f"POST {N}/profile": {"profile": {"static": FACTS, "dynamic": FACTS, "buckets": dict}},
    rf"\w+ {N}/profile/buckets": {"buckets": dict},
    f"POST {N}/list/documents/memory-counts": {"counts": [{"id": str, "memoryCount": int}]},
    f"POST {N}/list/.+": {
        "documents": [DOCUMENT],
        "chunks": [{**CHUNK, "documentId": str}],
        "memories": [MEMORY],
        "pagination": PAGINATION,
    },
    f"GET {N}/memories/.+": MEMORY,
    f"DELETE {N}/memories(/semantic)?": FORGOT,
    "GET /(ns|namespaces)": {"namespaces": [{**SUMMARY, "namespace": str, "system": TIMES}], "pagination": PAGINATION},
    f"(GET|PATCH) {N}": NAMESPACE,
    f"DELETE {N}": (
        {"status": str, "namespace": str, **COUNTS},
        {"status": str, "namespace": str, "operationId": str, "moveTo": str},
    ),
    r"\w+ /organization": {"organizationalContext": TEXT_OR_NULL, "namespaceCount": int},
    "POST /v3/documents/batch": {"success": int, "failed": int, "results": [REF]},
    "POST /v3/documents/list": {"memories": [ROW], "pagination": PAGINATION},
    "POST /v3/documents/documents": {
        "documents": [{**ROW, "memoryEntries": [{"id": str, "memory": str, "spaceId": str, **TIMES}]}],
        "pagination": PAGINATION,
    },
    "(POST|PATCH) /v3/documents(/.+)?": REF,
    "GET /v3/documents/processing": {"documents": [ROW], "totalCount": int},
    "GET /v3/documents/.+/chunks": {
        "documentId": str,
        "total": int,
        "chunks": [{"id": str, "position": int, "content": str, "type": str, "createdAt": TIME}],
    },
    "GET /v3/documents/.+": {
        **ROW,
        **dict.fromkeys(["content", "raw", "source", "ogImage"], TEXT_OR_NULL),
        **{"taskType": str, "dreamingStatus": str, "latestRevision": int, "memories?": [ENTRY]},
    },
    "DELETE /v3/documents/bulk": {"success": bool, "deletedCount": int, "errors": ERRORS},
    "DELETE /v3/documents/.+": None,
    "POST /v3/search": {
        "results": [
            {
                **{"documentId": str, "score": NUMBER, "title": TEXT_OR_NULL, "type": TEXT_OR_NULL, **TIMES},
                "metadata": OBJECT_OR_NULL,
                "chunks": [{"content": str, "isRelevant": bool, "position": int, "score": NUMBER}],
            }
        ],
        "total": int,
        "timing": NUMBER,
    },
    "POST /v4/search": FOUND,
    "POST /v4/profile": {"profile": {"static?": [str], "dynamic?": [str], "buckets?": dict}, "searchResults?": FOUND},
    "POST /v4/profile/buckets": {"buckets": BUCKETS},
    "POST /v4/memories": {
        "documentId": TEXT_OR_NULL,
        "memories": [{"id": str, "memory": str, "isStatic": bool, **EXPIRY}],
    },
    "PATCH /v4/memories": {**CHAINED, **EXPIRY},
    "DELETE /v4/memories": {"id": str, "forgotten": bool},
    "POST /v4/memories/forget-matching": {
        **{"dryRun": bool, "count": int, "forgetBatchId": TEXT_OR_NULL, "summary": str},
        **{"candidates?": CANDIDATES, "forgotten?": CANDIDATES},
    },
    "POST /v4/memories/list": {
        "memoryEntries": [
            {
                **{**ENTRY, **EXPIRY, "spaceId": str, "orgId": str, "documentIds": [str]},
                **{"memoryRelations": OBJECT_OR_NULL, "temporalContext": OBJECT_OR_NULL},
                "history": [{**CHAINED, **TIMES, "isLatest": bool, "isForgotten": bool}],
            }
        ],
        "pagination": PAGINATION,
    },
    "POST /v4/conversations": {**REF, "conversationId": str},
    f"GET {T}/list": [
        {**SUMMARY, **TIMES, "name": str, "containerTag": str, "isExperimental": bool, "isNova": bool}
        | {"lastActivityAt": (TIME, None)}
    ],
    f"POST {T}/merge": {"success": bool, "status": str, "mergeId": str, "targetTag": str, "sourceTags": [str]},
    f"GET {T}/merge/.+": {
        **{"id": str, "sourceTags": [str], "targetTag": str, "status": str},
        **{"progress": OBJECT_OR_NULL, "lastError": TEXT_OR_NULL},
    },
    f"GET {T}/.+/inferred": {"total": int, "memories": [{"id": str, "memory": str, "parentCount": int, **TIMES}]},
    f"POST {T}/.+/review": {"id": str, "isInference": bool, "isForgotten": bool, "reviewStatus": TEXT_OR_NULL},
    f"(GET|PATCH) {T}/.+": {**TAG, "memoryFilesystemPaths": ([str], None)},
    f"DELETE {T}/.+": {"success": bool, "containerTag": str, **COUNTS},
    "GET /v3/settings": SETTINGS,
    "PATCH /v3/settings": {"orgId": str, "orgSlug": str, "updated": SETTINGS},
    "POST /v3/auth/scoped-key": {"key": str, "id": str, "name": str, "containerTag": str, "allowedEndpoints": [str]},
    "DELETE /v3/auth/scoped-key/.+": {"success": bool},
    "GET /v3/session": {"user": {"id": str}, "org": {"id": str}, "scope": {"type": str}},
}

FAILURE = (
    {"error": str, "details": str},
    {"success": bool, "error": [{"message": str, "path": [(str, int)]}], "data": OBJECT_OR_NULL},
)


def misfits(value, shape, at="reply"):
    """Says where `value` departs from `shape`."""
    if isinstance(shape, tuple):
        tries = [misfits(value, one, at) for one in shape]
        return min(tries, key=len)
    if isinstance(shape, list) and isinstance(value, list):
        return [problem for item in value for problem in misfits(item, shape[0], f"{at}[]")]
    if isinstance(shape, dict) and isinstance(value, dict):
        problems = []
        for key, inner in shape.items():
            if (name := key.rstrip("?")) in value:
                problems += misfits(value[name], inner, f"{at}.{name}")
            elif name == key:
                problems.append(f"{at}.{name} is missing")
        return problems
    if shape is TIME:
        fits = isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", value)
    else:
        fits = value is None if shape is None else type(value) is shape
    return [] if fits else [f"{at} is {value!r}"]


def check(method, path, status, body):
    if status >= 400:
        shape = FAILURE
    elif not re.match("/(ns|namespaces|organization|v3|v4)", path):
        return
    else:
        shape = next(shape for pattern, shape in REPLIES.items() if re.fullmatch(pattern, f"{method} {path}"))
    assert misfits(body, shape) == [], f"{method} {path}"
