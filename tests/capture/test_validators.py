def test_a_validator_that_rejects_a_value_is_shown_with_its_frame(project):
    source = """
        import datetime
        from pydantic import BaseModel, field_validator

        class Invoice(BaseModel):
            due: str

            @field_validator("due")
            @classmethod
            def iso(cls, value):
                layout = "%Y-%d-%m"
                datetime.datetime.strptime(value, layout)
                return value

        try:
            Invoice(due="2031-11-19")
        except ValueError as error:
            raise RuntimeError("no valid reply") from error
    """
    project.launch(source, exits=1)

    raised = project.steps[0].failure.error.cause.cause
    frame = next(frame for frame in raised.frames if frame.own)
    assert frame.function == "Invoice.iso"
    assert (frame.values["value"].data, frame.values["layout"].data) == ("2031-11-19", "%Y-%d-%m")
    assert "strptime(value, layout)" in project.context
