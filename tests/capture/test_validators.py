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


def test_the_validator_is_shown_when_its_error_is_raised_from_itself(project):
    source = """
        from pydantic import BaseModel, field_validator

        class Address(BaseModel):
            zip: str

            @field_validator("zip")
            @classmethod
            def five_digits(cls, value):
                digits = str(int(value))
                assert len(digits) == 5
                return value

        try:
            Address(zip="02134")
        except ValueError as error:
            raise error from error
    """
    project.launch(source, exits=1)

    assert "Address.five_digits" in project.context
    assert '"digits":{"t":"str","v":"2134"}' in project.context
