/* The C++ form of what arguments.h does with _Generic. Include <weft.h> instead of this file. */
#ifndef WEFT_TEMPLATES_H
#define WEFT_TEMPLATES_H

extern "C++" {
#include <type_traits>

namespace weft_detail {

template <class T, bool = std::is_enum<T>::value> struct without_enum : std::remove_cv<T> {};
template <class T> struct without_enum<T, true> : std::underlying_type<T> {};

#define WEFT_SAME_CASE_(type, tag) std::is_same<Plain, type>::value ? (tag):
template <class T, class Plain = typename without_enum<T>::type> constexpr weft_type type_of() {
    /* clang-format off */
    return WEFT_NUMBERS_(WEFT_SAME_CASE_)
           WEFT_SAME_CASE_(void, WEFT_TYPE_VOID)
           WEFT_SAME_CASE_(weft_array, WEFT_TYPE_ARRAY)
           WEFT_SAME_CASE_(weft_buffer *, WEFT_TYPE_BUFFER)
           WEFT_SAME_CASE_(const weft_buffer *, WEFT_TYPE_BUFFER)
           WEFT_SAME_CASE_(decltype(nullptr), WEFT_TYPE_POINTER)
           std::is_pointer<Plain>::value ? WEFT_TYPE_POINTER : WEFT_TYPE_STRUCT;
    /* clang-format on */
}

template <class T>
weft_array array(T *data, int64_t count, weft_space space, int64_t group_divisor) {
    using Sized = typename std::conditional<std::is_void<T>::value, char, T>::type;
    static_assert(std::is_trivially_copyable<Sized>::value, "a kernel takes only plain data");
    weft_type type = type_of<typename std::remove_all_extents<T>::type>();
    return {const_cast<const void *>(static_cast<const volatile void *>(data)),
            count,
            sizeof(Sized),
            type == WEFT_TYPE_STRUCT && std::is_array<T>::value ? WEFT_TYPE_ROWS : type,
            std::is_const<T>::value && space == WEFT_SPACE_GLOBAL ? WEFT_SPACE_CONSTANT : space,
            group_divisor};
}

template <class T> weft_argument tag(const T &value) {
    static_assert(std::is_trivially_copyable<T>::value, "a kernel takes only plain data");
    return {type_of<T>(), sizeof value, &value};
}

template <class... Parameters, class... Arguments>
weft_status run(void (*kernel)(Parameters...), const weft_range &range, Arguments... arguments) {
    const weft_argument tagged[] = {tag(arguments)..., {}};
    return weft_launch(reinterpret_cast<weft_kernel>(kernel), &range, tagged, sizeof...(arguments));
}

} // namespace weft_detail
}

#define WEFT_SPACE_OF_(pointer) WEFT_SPACE_GLOBAL /* array() sees the const */
#define WEFT_ARRAY_(pointer, count, space, divisor)                                                \
    weft_detail::array(pointer, (int64_t)(count), space, divisor)
#define WEFT_RUN_(...) weft_detail::run(__VA_ARGS__)

#endif
