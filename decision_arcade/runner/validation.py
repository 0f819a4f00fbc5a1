"""What the pydantic models of files and requests share."""

from pydantic import BeforeValidator, ValidationError

AnyCase = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)


def first_fault(error: ValidationError) -> tuple[str, str]:
    """The dotted name of the first field that is wrong, and what is wrong with it."""
    first = error.errors()[0]
    return ".".join(map(str, first["loc"])), first["msg"]
