"""The web page. A Hugging Face Space starts from this file."""

from cattlesdk.demo.app import serve

if __name__ == "__main__":
    serve()
