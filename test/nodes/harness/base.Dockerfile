# Makes an image of a root file system that stage.ts has put together.
FROM scratch
COPY . /
ENV PATH=/usr/local/bin:/usr/bin:/bin
# It idles until it is told to stop, so it also serves as the pause container.
CMD ["sh", "-c", "trap 'exit 0' TERM; sleep 365d & wait"]
