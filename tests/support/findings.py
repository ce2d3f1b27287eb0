"""Reading the findings that lead a summary."""
import json


def findings_of(sonde, *arguments):
    return json.loads(sonde.run("report", "--format", "json", *arguments).stdout)["findings"]


def first_finding(sonde, recording):
    """Of a real run. On a busy machine, any step can be a slow one."""
    return next(each for each in findings_of(sonde, recording) if each["code"] != "slow_step")


def findings(sonde, contents, *arguments):
    return {each["code"]: each for each in findings_of(sonde, *arguments, sonde.write("t", contents).name)}


def alarms(found):
    return [code for code, finding in found.items() if finding["alarm"]]
