"""What recording remembers between steps. `recorder.state` holds it all."""
