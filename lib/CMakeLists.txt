add_subdirectory(Host)
add_subdirectory(Runtime)
add_subdirectory(Object)
