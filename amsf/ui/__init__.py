"""The browser app. Nothing else imports gradio."""
