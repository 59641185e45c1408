"""Put the app and the checkpoints inside the wheel's package. An editable install uses the checkout's own."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeApp(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "wheel" and version != "editable":
            # The app has a folder of its own, because Streamlit puts that folder first on sys.path.
            build_data["force_include"] |= {
                part: f"kpe_core/webapp/{part}" for part in ("app.py", "pages", ".streamlit")
            }
            build_data["force_include"]["checkpoints"] = "kpe_core/checkpoints"
