"""Writes Hop pipelines."""

import itertools
from xml.sax.saxutils import escape


def element(tag, value):
    """A dict gives children, and a list gives the tag once for each item."""
    if isinstance(value, list):
        return "".join(element(tag, item) for item in value)
    if isinstance(value, dict):
        return f"<{tag}>{''.join(element(*child) for child in value.items())}</{tag}>"
    if isinstance(value, bool):
        value = "Y" if value else "N"
    return f"<{tag}>{escape(str(value))}</{tag}>"


def pipeline(*transforms, hops=None, parameters=None):
    """Each transform is on a line of its own, from line 2. By default they are in a row."""
    if hops is None:
        hops = itertools.pairwise(each["name"] for each in transforms)
    order = [{"from": hop[0], "to": hop[1], "enabled": len(hop) == 2} for hop in hops]
    defaults = [{"name": name, "default_value": text} for name, text in (parameters or {}).items()]
    head = element("info", {"name": "test", "parameters": {"parameter": defaults}})
    lines = "\n".join(element("transform", each) for each in transforms)
    return f"<pipeline>{head}{element('order', {'hop': order})}\n{lines}\n</pipeline>"


def transform(kind, name=None, **options):
    return {"name": name or kind, "type": kind, **options}


def field(name, kind="String", mask="", **options):
    return {"name": name, "type": kind, "format": mask, **options}


def listed(*fields):
    return {"field": list(fields)}


def window(kind, seconds="", **options):
    return transform("BeamWindow", window_type=kind, duration=seconds, **options)


def group_by(keys, *aggregates, name=None):
    """An aggregate is its type, its subject and maybe its value field."""
    tags = ["type", "subject", "valuefield"]
    fields = [{"aggregate": each[0], **dict(zip(tags, each, strict=False))} for each in aggregates]
    group = listed(*({"name": key} for key in keys))
    return transform("MemoryGroupBy", name, group=group, fields=listed(*fields))


def json_input(source, *fields, **options):
    usual = {"IsInFields": True, "ignoreMissingPath": True, "valueField": source}
    return transform("JsonInput", fields=listed(*fields), **usual | options)


def json_output(*names):
    fields = listed(*({"name": name, "element": name} for name in names))
    usual = {"operation_type": "outputvalue", "nrRowsInBloc": 1}
    return transform("JsonOutput", jsonBloc="data", outputValue="json", fields=fields, **usual)


def kafka_in(**options):
    usual = {"bootstrap_servers": "${BROKER}", "topics": "${IN}"}
    return transform(
        "BeamKafkaConsume", "in", key_field="key", message_field="message", **usual | options
    )


def kafka_out(key, message, **options):
    usual = {"bootstrap_servers": "${BROKER}", "topic": "${OUT}"}
    return transform(
        "BeamKafkaProduce", "out", key_field=key, message_field=message, **usual | options
    )


def kafka_config(properties):
    return {
        "config_option": [{"parameter": name, "value": text} for name, text in properties.items()]
    }
