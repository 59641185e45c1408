"""All that a visitor has brought and made, and how it is stored. Nothing here calls Streamlit."""
